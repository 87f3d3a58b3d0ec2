import sys

from fitsheet.cli import main

sys.exit(main())
