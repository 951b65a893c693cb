# The server. From the repository's root:  docker build -f deploy/Dockerfile -t warmbox-server .
FROM node:22-bookworm-slim AS build
WORKDIR /opt/warmbox
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
# By name, because the classic builder reads no Dockerfile.dockerignore.
COPY tsconfig*.json ./
COPY scripts/build.mjs scripts/
COPY src src
COPY images images
COPY examples examples
# Files keep the checkout's modes, which a strict umask closes to the server's user.
RUN npm run build && npm prune --omit=dev --ignore-scripts && chmod -R a+rX package.json dist images examples

FROM node:22-bookworm-slim
# Sandboxes get this image's CA bundle.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node /data
WORKDIR /opt/warmbox
COPY --from=build /opt/warmbox/package.json ./
COPY --from=build /opt/warmbox/node_modules node_modules
COPY --from=build /opt/warmbox/dist dist
COPY --from=build /opt/warmbox/images images
COPY --from=build /opt/warmbox/examples examples
RUN ln -s /opt/warmbox/dist/cli.cjs /usr/local/bin/warmbox
USER 1000:1000
ENV WARMBOX_DATA_DIR=/data
EXPOSE 7070
ENTRYPOINT ["warmbox"]
CMD ["serve", "--host", "0.0.0.0"]
