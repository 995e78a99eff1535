"""A file for each screen, beside its template of the same name.

`view` gives the template's values. A function such as `on_edit` does the action of that name. It
takes the bench and a submitted form, and may return a message for the designer.
"""
