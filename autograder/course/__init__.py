"""The nbgrader course: release, collect, gradebook, feedback, export."""
