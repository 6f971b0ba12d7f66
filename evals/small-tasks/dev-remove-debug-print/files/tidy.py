def tidy(names):
    result = []
    for name in names:
        print("DEBUG", name)
        result.append(name.strip().title())
    return result


print(tidy([" ada ", "LINUS"]))
