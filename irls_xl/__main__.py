"""`python -m irls_xl` is the `irls-xl` command."""

import sys

from .cli.main import main

sys.exit(main())
