"""Icons, themes and templates. Installed as `workbench.resources`."""
