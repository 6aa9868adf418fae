from rpsarena.cli.main import main

main()
