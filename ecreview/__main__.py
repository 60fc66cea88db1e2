import os
import sys

# `-m` puts the current folder first, and no file of the tree under review may be imported.
if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from ecreview.cli.main import main

main()
