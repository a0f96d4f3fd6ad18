format: jb-book
root: chapters/intro
defaults:
  maxdepth: 1
  titlesonly: false  # the menu lists the sections of the open page
parts:
  - caption: Chapters
    numbered: 2
    chapters:
      - file: chapters/matrix-derivatives
