# The default image of a sandbox. The Docker driver builds it at first use.
FROM node:22-bookworm-slim

ARG PACKAGES="build-essential ca-certificates curl git jq less openssh-client procps python3 python3-dev python3-pip python3-venv ripgrep unzip xz-utils zip"
# The package lists stay, so that `apt-get install` needs no update first.
# gVisor hides an empty /tmp under one in memory, which sleep would lose.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $PACKAGES \
 && ln -s /usr/bin/python3 /usr/local/bin/python \
 && touch /tmp/.keep

ENV NODE_PATH=/usr/local/lib/node_modules
CMD ["bash"]
