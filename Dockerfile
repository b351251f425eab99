# One image for both sides of a cluster. As it stands it is a Beam worker, for
# --sdk_container_image or --environment_config. With `--entrypoint gistmill` it is the command.
ARG BEAM=2.79.0
FROM apache/beam_python3.11_sdk:${BEAM}

ARG BEAM
ARG EXTRAS=dask,dataflow,s3
COPY . /src
# A worker's Beam must be the version that its image was made for.
RUN pip install --no-cache-dir "/src[${EXTRAS}]" "apache-beam==${BEAM}" && rm -r /src

# Spare every new worker the compiling. Numba redoes it on a different kind of processor.
ENV NUMBA_CACHE_DIR=/opt/numba
COPY examples /tmp/examples
RUN gistmill run /tmp/examples -o /tmp/out && rm -r /tmp/examples /tmp/out
