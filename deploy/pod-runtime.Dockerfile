# The runtime image for Kubernetes: images/runtime, and a busybox with which a pod cuts its own network off.
ARG RUNTIME=warmbox-runtime

FROM node:22-bookworm-slim AS busybox
RUN apt-get update && apt-get install -y --no-install-recommends busybox-static

FROM $RUNTIME
COPY --from=busybox /bin/busybox /busybox
