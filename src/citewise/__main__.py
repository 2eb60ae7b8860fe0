from citewise.cli.app import main

main()
