def tidy(names):
    result = []
    for name in names:
        result.append(name.strip().title())
    return result


print(tidy([" ada ", "LINUS"]))
