# The site's table of contents. Paths are relative to the repository's root.
root: docs/index
subtrees:
  - caption: Getting started
    entries:
      - file: docs/getting-started/installation
      - file: docs/getting-started/excel
      - file: docs/getting-started/command
      - file: docs/getting-started/pandas
  - caption: User guide
    entries:
      - file: docs/guide/reading-data
      - file: docs/guide/downloads
      - file: docs/guide/estimating
      - file: docs/guide/dates-and-units
      - file: docs/guide/rolling-betas
      - file: docs/guide/large-tables
      - file: docs/guide/data-problems
      - file: docs/guide/findings
      - file: docs/guide/cost-of-capital
      - file: docs/guide/peers-table
      - file: docs/guide/backtests
      - file: docs/guide/funds
      - file: docs/guide/events
      - file: docs/guide/reports
      - file: docs/guide/excel-workbook
      - file: docs/guide/excel-formulas
  - caption: Methodology
    entries:
      - file: docs/methodology/estimators
      - file: docs/methodology/alignment
      - file: docs/methodology/readers
      - file: docs/methodology/checks
      - file: docs/methodology/cost-of-capital
      - file: docs/methodology/forecast
      - file: docs/methodology/portfolios
      - file: docs/methodology/fund-measures
      - file: docs/methodology/events
      - file: docs/methodology/speed
      - file: docs/methodology/testing
  - caption: Reference
    entries:
      - file: docs/reference/python
        entries:
          - glob: docs/reference/api/*
      - file: docs/reference/command
      - file: docs/reference/worksheet-functions
      - file: docs/reference/limits
      - file: docs/reference/glossary
  - caption: Development
    entries:
      - file: CONTRIBUTING
      - file: docs/development/architecture
      - file: docs/development/extending
      - file: CHANGELOG
