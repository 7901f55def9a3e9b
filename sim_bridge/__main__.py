"""`python -m sim_bridge` is the `sim_bridge` command."""

from sim_bridge.cli import main

main()
