"""Sphinx settings. From the repository's root, run: sphinx-build -c docs . build/html

The source directory is the root, so that the pages' relative links to CONTRIBUTING.md, CHANGELOG.md
and the workbooks are the same on the site as in the repository.
"""

import sys
from pathlib import Path

import pandas_capm

sys.path.insert(0, str(Path(__file__).parents[1]))

project = "pandas-capm"
release = pandas_capm.__version__

extensions = ["myst_parser", "sphinx_copybutton", "sphinx_external_toc", "docs.tools.api_pages"]
include_patterns = ["docs/**", "CHANGELOG.md", "CONTRIBUTING.md"]
exclude_patterns = [".*", "build"]
external_toc_path = "docs/_toc.yml"

default_role = "py:obj"
add_module_names = False
toc_object_entries = False
myst_heading_anchors = 4
smartquotes = False  # Option values in quotes, and flags, must be copyable.

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_extra_path = ["_root"]
html_copy_source = False
html_show_copyright = False
copybutton_exclude = ".linenos, .gp, .go"  # Copy neither prompts nor output.
