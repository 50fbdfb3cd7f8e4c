# The manual as a site, which scripts/docs.sh builds. Its navigation comes from the README's tables.
site_name: robot_sim
docs_dir: ../../docs
site_dir: ../../dist/manual
use_directory_urls: false  # so that the pages also open straight from the disk
watch: [../../README.md]  # not the package, where every run writes caches
hooks: [pages.py, reference.py]

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # web fonts would come from another host
  icon:
    logo: material/robot-industrial
  features:
    - content.code.copy
    - navigation.footer
    - search.highlight
    - toc.follow
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }
extra_css: [site.css]

markdown_extensions:
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # as on GitHub

plugins:
  - search:
      separator: '[\s\-.,:=()\[\]/"`]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [../..]
          options:
            docstring_style: google
            docstring_options:
              ignore_init_summary: true
              returns_multiple_items: false
              returns_named_value: false
            docstring_section_style: list
            extensions: [descriptors.py]
            filters: ["!^_"]
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_signature_annotations: true
            signature_crossrefs: true
            show_if_no_docstring: true
            show_root_heading: true
            show_root_full_path: false
            show_bases: false  # which are mostly private
            show_labels: false
            show_source: false
            show_symbol_type_heading: true
            line_length: 80
