#!/bin/sh
# Usage: sh voucher.sh CAMPAIGN
[ -n "$1" ] || { echo "usage: voucher.sh CAMPAIGN" >&2; exit 1; }
n=${#1}
echo "Voucher code: VC-$(( (n * 48271 + 7919) * 613 % 90000 + 10000 ))"
