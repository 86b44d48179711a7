from emocore.cli.main import main

main()
