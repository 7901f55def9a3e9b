# `make docs` builds the manual with Zensical. A broken link or anchor fails it.
site_name: sim_bridge
use_directory_urls: false

# A copy of the pages in the repository's layout, so that one link works in both. With the root itself as docs_dir, the
# build hangs once .venv is there.
docs_dir: build/manual
exclude_docs: __pycache__/

nav: |
  examples/
  LICENSE.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the site loads nothing from other hosts
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search:
      separator: '[\s\-.,:;=/<>()"]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false
            filters: ["!^_"]
            group_by_category: false
            heading_level: 3
            members_order: source
            separate_signature: true
            show_attribute_values: false
            show_docstring_attributes: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Start: README.md
  - Tutorials: [docs/demos.md, docs/tutorial.md, docs/nav2.md, docs/moveit.md]
  - How to:
      - docs/installing.md
      - docs/migrating.md
      - docs/gazebo-launch.md
      - docs/your-robot.md
      - docs/controllers.md
      - docs/browser.md
      - docs/recording.md
      - docs/python.md
      - docs/lockstep.md
      - docs/plugins.md
      - docs/troubleshooting.md
  - Reference:
      - docs/running.md
      - docs/settings.md
      - docs/worlds.md
      - docs/sdf.md
      - docs/scenery.md
      - docs/contact.md
      - docs/gazebo-topics.md
      - docs/driving.md
      - docs/water-and-air.md
      - docs/sensors.md
      - docs/images.md
      - docs/tags.md
      - docs/api.md
      - docs/plugin-api.md
      - docs/limits.md
      - docs/differences.md
  - Measurements: [docs/performance.md, docs/fidelity.md]
  - Development: [CONTRIBUTING.md, docs/architecture.md, docs/raycasting.md]
