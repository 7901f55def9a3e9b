# The standalone way to run, with no ROS installed. Every target first sets up what it needs in .venv.

PYTHON ?= python3
BIN := .venv/bin
INTERFACE_DEFINITIONS := $(wildcard sim_bridge_msgs/*/* sim_bridge/ros/interfaces/tf2_msgs/*/*)
CPP_SOURCES = $(shell find sim_bridge_control benchmarks -name '*.cpp' -o -name '*.hpp' -o -name '*.h')

.PHONY: env run test lint bench docs no-ros-sourced
.NOTPARALLEL:

env: .venv/has-dev .venv/has-interfaces

run: .venv/has-interfaces $(if $(findstring .mcap,$(ARGS)),.venv/has-record) $(if $(findstring .mp4,$(ARGS)),.venv/has-video)
	$(BIN)/sim_bridge run --web=true $(ARGS)

test: env
	$(BIN)/python -m pytest $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP_SOURCES)

bench: env .venv/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/has-docs
	rm -rf build/manual
	mkdir -p build/manual
	cp -R README.md CONTRIBUTING.md LICENSE docs examples build/manual
	PATH="$(CURDIR)/$(BIN):$$PATH" zensical build --strict --clean

no-ros-sourced:
	@if [ -n "$$ROS_DISTRO$$AMENT_PREFIX_PATH" ]; then \
	  echo "A ROS installation is sourced, and .venv brings ROS wheels of its own: the two must not mix." >&2; \
	  echo "Use a shell without ROS, or build with colcon as the README shows." >&2; \
	  exit 1; \
	fi

$(BIN)/pip: | no-ros-sourced
	@$(PYTHON) scripts/check_host.py
	$(PYTHON) -m venv .venv

.venv/has-standalone: EXTRAS = standalone,web
.venv/has-dev: EXTRAS = standalone,web,record,video,docs,dev

# Bytecode for every module would be an eighth of the environment. Python writes that of the few which are imported.
.venv/has-standalone: PIP_FLAGS = --no-compile
unexport PYTHONDONTWRITEBYTECODE

# In compat mode the install is a plain path entry. The default kind would lose to the checkout's own folder, which
# imports as an empty sim_bridge from its parent.
$(addprefix .venv/has-,standalone record video docs dev bench): .venv/has-%: setup.py requirements.txt | $(BIN)/pip no-ros-sourced
	$(BIN)/python -m pip install --disable-pip-version-check --use-pep517 --config-settings editable_mode=compat \
	  $(PIP_FLAGS) --editable '.[$(or $(EXTRAS),$*)]'
	@touch $@

.venv/has-interfaces: .venv/has-standalone $(INTERFACE_DEFINITIONS)
	$(BIN)/python -m sim_bridge.ros.standalone
	@touch $@
