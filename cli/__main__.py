from doublecross.cli.main import main

main()
