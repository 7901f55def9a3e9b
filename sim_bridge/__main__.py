"""`python -m sim_bridge` is the `sim_bridge` command."""

from sim_bridge.app.cli import main

main()
