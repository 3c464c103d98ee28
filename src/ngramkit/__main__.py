from ngramkit.cli.main import main

main()
