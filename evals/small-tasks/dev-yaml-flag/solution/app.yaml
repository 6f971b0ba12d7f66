name: harbour
caching: false
logging: true
