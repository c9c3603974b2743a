# The manual as a website. `mkdocs serve` previews it, and .ci/run builds it with --strict.
site_name: mercer
site_description: Fast kernel methods for tables, text, sequences, molecules, graphs and time series
site_dir: target/site

theme:
  name: material
  font: false # The site fetches nothing from other hosts.
  features:
    - content.code.copy
    - navigation.footer
    - navigation.indexes
    - navigation.prune
    - navigation.tabs
    - search.highlight

extra_css: [site.css]

nav:
  - Home: index.md
  - Tutorials:
      - Installation: install.md
      - From a table to predictions: auto.md
      - A guide to kernels: guide.md
      - Text: text.md
      - DNA: dna.md
      - Proteins: protein.md
      - Forecasting CO₂: co2.md
      - A rare class: thresholds.md
      - Prediction intervals: intervals.md
      - Rust: rust.md
  - How-to:
      - Validation: validation.md
      - Tuning: tuning.md
      - Probabilities: probabilities.md
      - Explanations: explanations.md
      - Plots: pictures.md
      - Large data: large-data.md
      - Gaussian processes: gaussian-processes.md
      - Kernel PCA: components.md
      - Drift and dependence: kernel-tests.md
      - Time series: series.md
      - Molecules: molecules.md
      - Graphs: graphs.md
      - Export: export.md
      - Replacing LIBSVM: libsvm.md
  - Reference:
      - Command line: command-line.md
      - Data files: files.md
      - Python: python.md
      - Python API: python-api.md # scripts/manual/python_api.py adds a page for each name.
      - Differences from scikit-learn: differences.md
      - Learners: learners.md
      - Kernels: kernels.md
      - String kernels: strings.md
      - Performance: performance.md
      - Limits: limits.md
      - Platforms: platforms.md
      - Compatibility: compatibility.md
      - Example data: example-data.md
      - Glossary: glossary.md
  - Internals:
      - Contributing: contributing.md
      - Architecture: architecture.md
      - The SVM solver: solver.md
      - The model file: model-file.md
      - Fuzzing: fuzzing.md
      - Releasing: releasing.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks:
  - scripts/manual/python_api.py
  - scripts/manual/repository_links.py

watch: [CONTRIBUTING.md, python/mercer]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      relaxed_headers: true # for rustdoc's attributes, as in "rust no_run"
  - toc:
      permalink: true
      # The same anchors as on GitHub, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search:
      # Also split at dots and underscores, so that "interval" finds `mercer.predict_interval`.
      separator: '[\s\-_.,:;=()\[\]"`/]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            allow_inspection: false # Read the source, so that the site needs no Rust build.
            docstring_style: numpy
            docstring_section_style: list
            # Fitted attributes are in their class's docstring, and onnx_* are hooks for skl2onnx.
            filters: ["!^_", "!_$", "!^onnx_", "^__call__$"]
            heading_level: 1
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
