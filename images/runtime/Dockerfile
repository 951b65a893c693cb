# The guest and a Node of its own, mounted read-only at /.warmbox in every container. The Docker driver builds it at
# first use. By hand, from the package's root after `npm run build`:  docker build -f images/runtime/Dockerfile .
FROM node:22-bookworm-slim AS node
# With its own loader and libraries it needs nothing of the sandbox's image. No name says "node", for `pkill node`.
RUN mkdir -p /out/lib \
 && cp /usr/local/bin/node /out/lib/engine \
 && ldd /out/lib/engine | awk '$3 ~ /^\// { print $3 }' | xargs cp -L -t /out/lib \
 && cp -L "$(ldd /out/lib/engine | awk '$1 ~ /^\// { print $1 }')" /out/guest

FROM scratch
COPY --from=node /out /.warmbox
COPY dist/guest.cjs /.warmbox/guest.cjs
LABEL warmbox.role=runtime
