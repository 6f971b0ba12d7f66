from blog.text import slugify


def tag_url(tag):
    return "/tags/" + slugify(tag)
