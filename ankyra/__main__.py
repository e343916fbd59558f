from ankyra.cli import main

main()
