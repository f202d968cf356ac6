name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # .ci/run uses Debian 12's LibreOffice and Wine, and this release has Python 3.11.
    container:
      image: debian:12
      options: --init # It reaps the processes that LibreOffice and Wine leave.
    env:
      LANG: C.UTF-8
    steps:
      - name: Install Git and Python
        run: |
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends ca-certificates git procps python3 python3-venv
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: .ci/run
