"""A results folder as a site that is read from the disk, with neither a network nor scripts.

index.html                          the findings
site/claims.html ...                the other summaries
site/<paper>/<notebook>.html        a notebook's tables and figures
notebooks/<paper>/<notebook>.html   the notebook itself

The first three are committed, so they hold nothing that varies between machines. The last would be
a second copy of the notebooks, so git ignores it.
"""

from cgplib.papers.site.building import build

__all__ = ["build"]
