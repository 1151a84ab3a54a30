site_name: doublecross
site_dir: build/manual
use_directory_urls: false  # so that the site opens from disk
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
theme: {name: readthedocs, highlightjs: false, navigation_depth: 2}
extra_css: [manual.css]
hooks: [scripts/mkdocs_hooks.py]
markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            show_signature_annotations: true
            merge_init_into_class: true
            filters: public
            docstring_options: {warn_missing_types: false, returns_multiple_items: false}
nav:
  - index.md
  - Start:
      - game.md
      - tutorial.md
  - Train:
      - training.md
      - algorithms.md
      - networks.md
      - studies.md
      - populations.md
      - environment.md
      - trainers.md
      - language-models.md
  - Measure:
      - players.md
      - evaluation.md
      - tournaments.md
      - analysis.md
      - records.md
  - Ship and play:
      - tiers.md
      - porting.md
      - play.md
  - Background:
      - methods.md
      - results.md
      - changelog.md
      - architecture.md
  - Reference:
      - reference/commands.md
      - reference/config.md
      - formats.md
      - reference/envs.md
      - reference/agents.md
      - reference/train.md
      - reference/arena.md
      - reference/javascript.md
