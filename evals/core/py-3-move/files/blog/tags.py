from blog.posts import slugify


def tag_url(tag):
    return "/tags/" + slugify(tag)
