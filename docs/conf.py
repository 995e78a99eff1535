"""Builds the manual as a site that needs no network: see index.md."""

import cardsim

project, release = "cardsim", cardsim.__version__
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title = "furo", "cardsim"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"  # Docstrings mark code as Markdown does.
autodoc_default_options = {
    "members": True,
    "inherited-members": "object,tuple,BaseException",
    "undoc-members": True,
}
autodoc_member_order, autodoc_typehints = "groupwise", "none"
napoleon_custom_sections = [("Every job also takes", "params_style")]


def without_private_constructor(app, what, name, member, options, signature, returns):
    """Only cardsim makes a result or a view, so its constructor is not shown."""
    is_made_for_you = what == "class" and name.rpartition(".")[2] in MADE_FOR_YOU
    return ("", None) if is_made_for_you else None


MADE_FOR_YOU = {
    *("Balance", "CardEffects", "Comparison", "Report", "Results", "Sweep", "Tournament"),
    *("Training", "BatchView", "CompiledView", "View", "Move", "Message", "Fit"),
    *("Disagreements", "Evaluation", "Population", "Rerun", "Review", "Tuning"),
}


def setup(app):
    app.connect("autodoc-process-signature", without_private_constructor)
