#!/bin/sh
echo "Deploy finished"
