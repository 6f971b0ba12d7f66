#!/bin/sh
# Old upload step
echo "Uploading over FTP"
