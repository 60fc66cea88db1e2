from ecreview.cli.main import main

main()
