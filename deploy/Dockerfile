# From the repository's root: docker build -f deploy/Dockerfile -t factionwatch:0.1.0 .
FROM python:3.14.8-slim-trixie AS base

FROM base AS build
WORKDIR /source
COPY . .
# Workers and collectors read no Parquet, whose library is large.
RUN python -m venv --without-pip /opt/factionwatch \
 && pip --python /opt/factionwatch/bin/python install --no-cache-dir --constraint constraints.txt . \
 && pip --python /opt/factionwatch/bin/python uninstall --yes pyarrow

FROM base
# A new named volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp factionwatch \
 && install -d -o factionwatch -g factionwatch /state /secrets/key /secrets/token
COPY --from=build /opt/factionwatch /opt/factionwatch
ENV PATH=/opt/factionwatch/bin:$PATH PYTHONUNBUFFERED=1
# By number, which Kubernetes needs to see that it is not root.
USER 10001:10001
WORKDIR /state
EXPOSE 6066
ENTRYPOINT ["factionwatch"]
CMD ["--help"]
