from grmd_gui.cli import main

main()
