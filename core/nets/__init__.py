"""Networks and their losses."""

import os

# Linux otherwise maps each large tensor 4 kB at a time, which takes a tenth of a repair.
# torch reads this at its first allocation.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
