def slugify(title):
    return "-".join(title.lower().split())


def post_url(title):
    return "/posts/" + slugify(title)
