# . use-iptables.sh TOOLS  In a jail, makes the iptables and the libraries that unpack.sh unpacked into TOOLS usable.
libraries=lib/$(uname -m)-linux-gnu
mkdir /run/iptables
for name in ip{,6}tables{,-save,-restore}; do ln -s "$1/usr/sbin/xtables-legacy-multi" "/run/iptables/$name"; done
export PATH=/run/iptables:$PATH LD_LIBRARY_PATH=$1/$libraries:$1/usr/$libraries XTABLES_LIBDIR=$1/usr/$libraries/xtables
