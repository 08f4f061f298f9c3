from r_reference.case import Case

CASES: list[Case] = []
