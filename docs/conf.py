from sk_somtext import __version__

project = "sk_somtext"
release = __version__
copyright = "2027, the sk_somtext developers"

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
html_theme = "furo"
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,Sequence",
    "exclude-members": "get_metadata_routing,set_output",
}
autodoc_member_order = "bysource"
numpydoc_show_class_members = False
