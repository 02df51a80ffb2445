from lsi.search.ranking import Scored


def rank(scope, query, scanned, scores, n):
    s = scores + 0.2 * scanned
    p = scope.contenders(s, n, 0)
    return Scored(p, s[p])
