"""One module or folder for each built-in device. Nothing lists them: engine/catalog.py finds every one."""
