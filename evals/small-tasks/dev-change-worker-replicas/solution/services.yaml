services:
  gallery:
    image: gallery:1.8
    replicas: 2
  thumbnailer:
    image: thumbs:0.9
    replicas: 5
  mailer:
    image: mailer:3.1
    replicas: 1
