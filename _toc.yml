format: jb-book
root: chapters/intro
parts:
  - caption: Chapters
    numbered: 2
    chapters:
      - file: chapters/matrix-derivatives
