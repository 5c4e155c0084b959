from zhailu.cli import main

main()
