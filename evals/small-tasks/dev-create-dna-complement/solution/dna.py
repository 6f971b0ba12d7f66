def complement(seq):
    return seq.translate(str.maketrans("ATCG", "TAGC"))
