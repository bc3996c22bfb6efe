"""For bots written in numba: policies, evaluators and searches that run at the engine's speed. See docs/numba.md.

Sets of cards and of actions are integers with a bit for each. Like all numba code, these check no bounds.
"""

from koikoi.engine.core.chance import Stream as Stream
from koikoi.engine.core.chance import next_word as next_word
from koikoi.engine.core.deck import ANIMALS as ANIMALS
from koikoi.engine.core.deck import BRIGHTS as BRIGHTS
from koikoi.engine.core.deck import PLAINS as PLAINS
from koikoi.engine.core.deck import RIBBONS as RIBBONS
from koikoi.engine.core.deck import months_of as months_of
from koikoi.engine.core.moves import lead as lead
from koikoi.engine.core.moves import legal_actions as legal_actions
from koikoi.engine.core.moves import total_of as total_of
from koikoi.engine.core.options import Options as Options
from koikoi.engine.core.state import ACTION_COUNT as ACTION_COUNT
from koikoi.engine.core.state import DRAW as DRAW
from koikoi.engine.core.state import KEEP as KEEP
from koikoi.engine.core.state import KEEP_OR_LEAVE as KEEP_OR_LEAVE
from koikoi.engine.core.state import KOIKOI as KOIKOI
from koikoi.engine.core.state import LEAVE as LEAVE
from koikoi.engine.core.state import OVER as OVER
from koikoi.engine.core.state import PICK_FOR_DRAWN as PICK_FOR_DRAWN
from koikoi.engine.core.state import PICK_FOR_PLAYED as PICK_FOR_PLAYED
from koikoi.engine.core.state import PLAY as PLAY
from koikoi.engine.core.state import STOP as STOP
from koikoi.engine.core.state import STOP_OR_CALL as STOP_OR_CALL
from koikoi.engine.core.state import State as State
from koikoi.engine.machine.bits import count as count
from koikoi.engine.machine.bits import first_index as first_index
from koikoi.strategies.network.network import sample_likely_worlds as sample_likely_worlds
from koikoi.strategies.network.network import winning_chance as winning_chance
from koikoi.strategies.numba_bots.functions import evaluator as evaluator
from koikoi.strategies.numba_bots.functions import policy as policy
from koikoi.strategies.numba_bots.strategy import NumbaStrategy as NumbaStrategy
from koikoi.strategies.numba_bots.strategy import Playouts as Playouts
from koikoi.strategies.numba_bots.strategy import ask as ask
from koikoi.strategies.numba_bots.tools import apply as apply
from koikoi.strategies.numba_bots.tools import captures as captures
from koikoi.strategies.numba_bots.tools import copy as copy
from koikoi.strategies.numba_bots.tools import hand_odds as hand_odds
from koikoi.strategies.numba_bots.tools import members as members
from koikoi.strategies.numba_bots.tools import missing as missing
from koikoi.strategies.numba_bots.tools import possible as possible
from koikoi.strategies.numba_bots.tools import random_fraction as random_fraction
from koikoi.strategies.numba_bots.tools import random_index as random_index
from koikoi.strategies.numba_bots.tools import sample_world as sample_world
from koikoi.strategies.numba_bots.tools import states as states
from koikoi.strategies.numba_bots.tools import stop_points as stop_points
from koikoi.strategies.numba_bots.tools import view_of as view_of
from koikoi.strategies.numba_bots.tools import wanted as wanted
from koikoi.strategies.search.playouts import mean_lead as mean_lead
