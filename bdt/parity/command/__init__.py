"""Carry out `bdt compare`, from two paths to a report's folder."""

from bdt.parity.command._assertion import assert_port_agrees
from bdt.parity.command._request import ComparisonRequest, withdraw_earlier_report
from bdt.parity.command._start import compare_sides

__all__ = ["ComparisonRequest", "assert_port_agrees", "compare_sides", "withdraw_earlier_report"]
