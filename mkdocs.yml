site_name: sabatier
site_description: From DFT energies to a shortlist of catalysts that you can defend.
strict: true
use_directory_urls: false  # so that site/index.html opens without a server
hooks: [docs/hooks.py]
exclude_docs: |
  /*.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /src/  # the cards of the shipped models

theme:
  name: material
  font: false  # the pages fetch nothing from the network
  icon:
    logo: material/triangle-outline
  palette:
    primary: white
  features: [content.code.copy, navigation.footer, search.highlight]
extra_css: [style.css]
extra:
  generator: false

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors of git hosts, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            line_length: 80
            members_order: [__all__, source]
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Start: index.md
  - Tutorials:
      - tutorials/spreadsheet.md
      - tutorials/run-folders.md
      - tutorials/next-calculations.md
      - notebooks.md
  - Concepts:
      - energies.md
      - reactions.md
      - audit.md
      - stability.md
      - constants.md
  - Commands:
      - commands.md
      - screen.md
      - report.md
      - predicted-screen.md
      - oxides.md
      - formula.md
      - build.md
      - run.md
      - dft-output.md
      - collect.md
      - electronic-structure.md
      - suggest.md
      - explain.md
  - Python API: api.md
  - File formats:
      - formats.md
      - tables.md
  - Models:
      - models.md
      - accuracy.md
      - structure-models.md
      - local-environment.md
      - dos-models.md
      - site-models.md
      - Our DOS data: datasets/README.md
  - papers.md
  - limits.md
  - speed.md
  - architecture.md
  - CHANGELOG.md
