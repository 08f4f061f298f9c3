"""Record R's answers for the families that are named, or for all. `make fixtures` runs this."""

import sys

from r_reference.bridge import live_r
from r_reference.pictures import record_pictures
from r_reference.verify import record
from reproduce.lda_article.workflow import DEFAULT_SEED
from reproduce.proof import all_cases

if __name__ == "__main__":
    families = sys.argv[1:]
    record(all_cases(), live_r(), families)
    if not families or "lda-article" in families:
        record_pictures(live_r(), DEFAULT_SEED)
