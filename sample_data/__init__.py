"""Small invented tables, installed as `workbench.sample_data`. `generate` writes them."""
