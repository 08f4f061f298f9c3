"""Turn verdicts into the terminal's lines, the page, the JSON, the XML and a plan."""

from bdt.parity.reporting._junit import junit_xml
from bdt.parity.reporting._page import page
from bdt.parity.reporting._plan_file import plan_text
from bdt.parity.reporting._privacy import Secrets
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.reporting._terminal import summary_lines

__all__ = ["ComparisonRecord", "Secrets", "junit_xml", "page", "plan_text", "summary_lines"]
